// Wrong: after a mismatch it starts afresh.
#include <cstdio>
#include <cstring>

char text[1000001], word[500001];
int border[500001];

int main() {
    scanf("%s %s", text, word);
    const int len = strlen(word);
    auto step = [&](int matched, char letter) {
        if (word[matched] == 0) matched = border[matched];
        if (word[matched] != letter) matched = 0;
        return matched + (word[matched] == letter);
    };
    for (int i = 1; i < len; i++) border[i + 1] = step(border[i], word[i]);
    int count = 0, matched = 0;
    for (char* letter = text; *letter; letter++)
        if ((matched = step(matched, *letter)) == len) count++;
    printf("%d\n", count);
}
