RUN: plain crash
