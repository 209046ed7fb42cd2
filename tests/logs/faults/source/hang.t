RUN: plain hang
