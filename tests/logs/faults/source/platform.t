RUN: googletest --gtest_filter=Platform.*
