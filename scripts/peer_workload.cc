// alloc/fixed's loop with planted slowdowns, for scripts/calibrate-peers. It is built twice: as a
// Google Benchmark, and with -DWHOLE_PROGRAM for hyperfine.
//   EXTRA    the share of work that is planted
//   LUMP_MS  how much of it is put off and then done at once
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <random>

namespace {

// As many as one of assay's batches has on a typical machine.
constexpr uint64_t BATCH = 2500;

__attribute__((noinline)) void allocate_and_free(uint64_t iterations) {
    for (uint64_t i = 0; i < iterations; i++) {
        void *volatile block = std::malloc(256);
        *static_cast<volatile char *>(block) = 1;
        std::free(block);
    }
}

double setting(const char *name) {
    const char *value = std::getenv(name);
    return value ? std::strtod(value, nullptr) : 0;
}

class workload {
  public:
    // The debt starts anywhere, so that a short run pays its fair share of lumps on average.
    explicit workload(bool planted)
        : extra(planted ? setting("EXTRA") : 0), lump(setting("LUMP_MS") * setting("PER_MS")) {
        std::random_device source;
        debt = std::uniform_real_distribution<>(0, 1)(source) * (planted ? lump : 0);
    }

    void run_batch() {
        debt += extra * BATCH;
        uint64_t paid = debt >= lump ? static_cast<uint64_t>(debt) : 0;
        debt -= static_cast<double>(paid);
        allocate_and_free(BATCH + paid);
    }

  private:
    double extra, lump, debt;
};

} // namespace

#ifdef WHOLE_PROGRAM
#include <cstdio>

// With no arguments it prints the iterations in a millisecond, for PER_MS. Otherwise it works for
// about argv[2] milliseconds, with the slowdown if argv[1] is "b".
int main(int count, char **words) {
    if (count < 3) {
        constexpr uint64_t TRIAL = 20000000;
        auto start = std::chrono::steady_clock::now();
        allocate_and_free(TRIAL);
        std::chrono::duration<double, std::milli> spent = std::chrono::steady_clock::now() - start;
        std::printf("%.0f\n", TRIAL / spent.count());
        return 0;
    }
    workload work(words[1][0] == 'b');
    auto batches =
        static_cast<uint64_t>(std::strtod(words[2], nullptr) * setting("PER_MS") / BATCH);
    for (uint64_t i = 0; i < batches; i++)
        work.run_batch();
}
#else
#include <benchmark/benchmark.h>

static void side(benchmark::State &state, bool planted) {
    workload work(planted);
    while (state.KeepRunning())
        work.run_batch();
}

// NOLINTBEGIN: the library's macros
BENCHMARK_CAPTURE(side, a, false);
BENCHMARK_CAPTURE(side, b, true);
BENCHMARK_MAIN();
// NOLINTEND
#endif
