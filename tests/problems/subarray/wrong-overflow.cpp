// Wrong: the sum has 32 bits.
#include <algorithm>
#include <cstdio>

int main() {
    int n, value;
    scanf("%d", &n);
    long long best = -2000000000, here = 0;
    while (n--) {
        scanf("%d", &value);
        here = int(value + (here > 0 ? here : 0));
        best = std::max(best, here);
    }
    printf("%lld\n", best);
}
