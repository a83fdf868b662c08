// A program of the real Google Benchmark. Most times are made up, so that no test judges speed.
// $ACT says what is different, and each benchmark that runs leaves a line in $TRACE.
#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

static bool acts(const char *how) {
    return getenv("ACT") && getenv("ACT") == std::string(how);
}

static benchmark::internal::Benchmark *add(const std::string &name, double seconds) {
    auto body = [=](benchmark::State &state) {
        std::ofstream(getenv("TRACE"), std::ios::app) << name << "\n";
        if (name == "steady" && acts("error")) {
            state.SkipWithError("no input");
        }
        if (name == "steady" && acts("exit")) {
            exit(0);
        }
        for (auto _ : state) {
            state.SetIterationTime(seconds);
        }
        state.counters["undefined"] = NAN;
        if (name == "copy<float, (4)>[a]") {
            state.SetBytesProcessed(1000);
            state.counters["misses"] = acts("misses") ? 20 : 10;
        }
    };
    return benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(1);
}

static void waits(benchmark::State &state) {
    for (auto _ : state) {
        std::this_thread::sleep_for(std::chrono::milliseconds(acts("wait") ? 100 : 0));
    }
}

int main(int count, char **words) {
    double copy = acts("slow") ? 2e-3 : 1e-3;
    add("copy<float, (4)>[a]", copy)->Unit(benchmark::kMicrosecond);
    add("repeated", 0.5)->Repetitions(3)->Unit(benchmark::kMillisecond);
    if (!acts("vanish")) {
        add("steady", 1e-6);
    }
    if (getenv("WAITS")) {
        benchmark::RegisterBenchmark("waits", waits)->Iterations(1);
    }
    benchmark::Initialize(&count, words);
    benchmark::RunSpecifiedBenchmarks();
}
