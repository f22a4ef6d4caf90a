// Adds up each range.
#include <cstdio>

long long a[100001];

int main() {
    int n, queries, x, y;
    char kind[4];
    scanf("%d %d", &n, &queries);
    for (int place = 1; place <= n; place++) scanf("%lld", a + place);
    while (queries--) {
        scanf("%s %d %d", kind, &x, &y);
        long long sum = 0;
        if (kind[1] == 'e') a[x] = y;
        while (kind[1] == 'u' && x <= y) sum += a[x++];
        if (kind[1] == 'u') printf("%lld\n", sum);
    }
}
