#include <stdio.h>
int main(int count, char **arguments) {
    int n, reply;
    char more;
    fscanf(fopen(arguments[1], "r"), "%d", &n);
    printf("%d\n", n);
    fflush(stdout);
    return scanf("%4d %c", &reply, &more) == 1 && reply == n ? 42 : 43;
}
