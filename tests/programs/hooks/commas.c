// Calls each function a different number of times. A test gives `both` a name with a comma.
#include <unistd.h>

#include "../hooked.h"

OPAQUE void left(void) { spin(10); }
OPAQUE void right(void) { spin(20); }
OPAQUE void other(void) { spin(30); }
OPAQUE void both(void) { spin(40); }

int main(void) {
    for (int i = 0; i < 2; ++i) left();
    for (int i = 0; i < 3; ++i) right();
    for (int i = 0; i < 4; ++i) other();
    for (int i = 0; i < 5; ++i) both();
    return getppid() < 0;
}
