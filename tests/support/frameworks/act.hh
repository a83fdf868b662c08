// What a case does is told by $ACTS, such as "3=fail 7=crash *=print", so one build serves every
// test. Each process that runs a case adds a line to the file $STARTS, with the cases that it ran.
#pragma once

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <iostream>
#include <string>
#include <unistd.h>

enum outcome {
    PASSES,
    FAILS,
    SKIPS
};

inline std::string variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

inline std::string act_of(int number) {
    std::string acts = " " + variable("ACTS") + " ";
    size_t at = acts.find(" " + std::to_string(number) + "=");
    at = at == std::string::npos ? acts.find(" *=") : at;
    at = at == std::string::npos ? at : acts.find('=', at) + 1;
    return at == std::string::npos ? "" : acts.substr(at, acts.find(' ', at) - at);
}

inline void note_start(int number) {
    int fd = open(variable("STARTS").c_str(), O_WRONLY | O_APPEND | O_CREAT, 0666);
    dprintf(fd, "%d %d %s\n", getpid(), number, variable("CUDA_VISIBLE_DEVICES").c_str());
    close(fd);
}

inline outcome act(int number) {
    static int earlier_cases;
    bool is_first = earlier_cases++ == 0;
    std::string name = act_of(number);
    note_start(number);
    if (name == "crash") {
        raise(SIGSEGV);
    } else if (name == "leave") {
        exit(0);
    } else if (name == "exit-badly" || name == "skip-and-exit-badly") {
        atexit([] { _exit(23); });
    } else if (name == "warn-at-exit") {
        atexit([] { puts("not converged"); });
    } else if (name == "imitate") {
        printf("[       OK ] All/Many.Case/%d (0 ms)\n", number);
        fflush(stdout);
        _exit(1);
    } else if (name == "imitate-next") {
        printf("[       OK ] All/Many.Case/%d (0 ms)\n[ RUN      ] All/Many.Case/%d\n", number, number + 1);
        printf("not converged\n[       OK ] All/Many.Case/%d (0 ms)\n", number + 1);
    } else if (name == "print") {
        std::cout << "<CTestMeasurement name=\"number\">" << number << "</CTestMeasurement>\n";
    } else if (name == "warn") {
        std::cout << "not converged";
    } else if (name == "report") {
        std::cerr << "a.c:1:1: runtime error: division by zero\n";
    } else if (name == "nap") {
        usleep(500000);
    }
    while (name == "hang" || (name == "wait" && access(variable("GATE").c_str(), F_OK) != 0)) {
        usleep(10000);
    }
    bool is_rank_one = variable("OMPI_COMM_WORLD_RANK") == "1" || variable("PMI_RANK") == "1";
    bool fails = name == "fail" || (name == "need-neighbour" && is_first) ||
                 (name == "need-solitude" && !is_first) || (name == "rank-fails" && is_rank_one);
    return fails ? FAILS : name.rfind("skip", 0) == 0 ? SKIPS : PASSES;
}
