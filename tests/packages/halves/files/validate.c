#include <stdio.h>
#include <string.h>
#include "protocol.h"
int main(void) {
    char text[9] = "", exact[16];
    int n = 0;
    size_t length = fread(text, 1, 8, stdin);
    sscanf(text, "%d", &n);
    return n >= 2 && n <= 100 && length == sprintf(exact, "%d\n", n) && !strcmp(text, exact) ? OK : FAIL;
}
