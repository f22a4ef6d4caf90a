#include <stdio.h>
#include "protocol.h"
int main(int count, char **arguments) {
    int n, a, b;
    char more;
    fscanf(fopen(arguments[1], "r"), "%d", &n);
    int words = fscanf(fopen(arguments[2], "r"), "%4d %4d %c", &a, &b, &more);
    return words == 2 && a > 0 && b > 0 && a + b == n ? OK : WRONG;
}
