#include "os/poller.h"

#include "os/clock.h"

#include <sys/epoll.h>

int poller_open(void) {
    return epoll_create1(EPOLL_CLOEXEC);
}

bool poller_add(int poller, int fd, enum poller_interest interest, void *owner) {
    struct epoll_event event = {
        .events = interest == POLLER_WRITABLE ? EPOLLOUT | EPOLLET : EPOLLIN, .data.ptr = owner};
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) == 0;
}

void poller_remove(int poller, int fd) {
    epoll_ctl(poller, EPOLL_CTL_DEL, fd, NULL);
}

size_t poller_wait(int poller, double deadline, struct poller_event *events, size_t most) {
    struct epoll_event ready[POLLER_MOST_EVENTS];
    int count =
        epoll_wait(poller, ready, most < POLLER_MOST_EVENTS ? (int)most : POLLER_MOST_EVENTS,
                   clock_poll_timeout(deadline));
    for (int i = 0; i < count; i++) {
        events[i] = (struct poller_event){ready[i].data.ptr, (ready[i].events & EPOLLOUT) != 0};
    }
    return count > 0 ? (size_t)count : 0;
}
