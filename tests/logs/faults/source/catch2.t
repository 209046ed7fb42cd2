RUN: catch2 throws
