RUN: sh -c "test $FAULT != 1" && sh -c "test $FAULT = 1"
