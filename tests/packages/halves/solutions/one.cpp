#include <cstdio>
int main() {
    int n;
    scanf("%d", &n);
    printf("%d %d\n", 1, n - 1);
}
