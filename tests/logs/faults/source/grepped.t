RUN: plain wanted &> %t.txt || true ; grep first %t.txt && grep -c third %t.txt
