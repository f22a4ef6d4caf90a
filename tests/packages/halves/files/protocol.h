/* The exit codes of testlib's protocol. */
enum { OK = 0, WRONG = 1, FAIL = 3 };
