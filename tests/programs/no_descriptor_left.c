/* Its own file is descriptor 2, and at its first marker no descriptor is free. With an argument, none ever
 * is. */
#include <fcntl.h>

#include "work.h"

int main(int argc, char** argv) {
    (void)argv;
    close(2);
    CHECK(open("data", O_WRONLY | O_CREAT, 0666) == 2 && write(2, "data", 4) == 4);
    int last = 2;
    for (int fd = 0; (fd = open("/", O_RDONLY)) >= 0;) last = fd < 100 ? fd : last;
    region_begin("dropped");
    region_end("dropped");
    for (int fd = last - 20; argc == 1 && fd <= last; ++fd) close(fd);
    for (int i = 0; i < 10; ++i) measure("later", 1);
    return 0;
}
