// Tries every subarray.
#include <cstdio>

long long a[200000];

int main() {
    int n;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) scanf("%lld", a + i);
    long long best = a[0];
    for (int from = 0; from < n; from++)
        for (long long to = from, sum = 0; to < n; to++)
            if ((sum += a[to]) > best) best = sum;
    printf("%lld\n", best);
}
