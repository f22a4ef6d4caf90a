// Too slow: it compares all pairs.
#include <cstdio>

volatile int p[200000];

int main() {
    int n;
    long long inversions = 0;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        scanf("%d", (int*)p + i);
        for (int j = 0; j < i; j++) inversions += p[j] > p[i];
    }
    printf("%lld\n", inversions);
}
