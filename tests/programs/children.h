#ifndef CHILDREN_H
#define CHILDREN_H

#include <sys/wait.h>

#include "work.h"

INLINE void await_success(pid_t child) {
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, __WALL) == child && status == 0);
}

#endif
