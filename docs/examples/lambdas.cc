// A case in C++, with lambdas as its variants and its check: two ways to count distinct numbers.
// An exception fails the gate, with its message.
#include <algorithm>
#include <assay.h>
#include <functional>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_set>
#include <vector>

using Input = std::vector<uint32_t>;
using Output = size_t;

// This part serves any case.
namespace {

struct State {
    Input input;
    Output output;
};

using Batch = std::function<void(State &, uint64_t iterations)>;

// No exception may pass through assay, which is C.
template <class Step>
auto guarded(assay_job *job, Step step) {
    try {
        return step();
    } catch (const std::exception &error) {
        assay_fail(job, "it threw: %s", error.what());
    } catch (...) {
        assay_fail(job, "it threw something that is no std::exception");
    }
}

// The compiler must assume that the value is read and changed.
template <class Value>
void black_box(Value &value) {
    asm volatile("" : : "r"(&value) : "memory");
}

// The lambda is inlined into a loop of its own, so only the batch is an indirect call.
template <class Lambda>
assay_variant variant(const char *name, Lambda run, unsigned flags = 0) {
    static const Batch batch = [run](State &state, uint64_t iterations) {
        for (uint64_t i = 0; i < iterations; i++) {
            black_box(state.input);
            state.output = run(state.input);
            black_box(state.output);
        }
    };
    assay_variant declared = {name, nullptr, &batch};
    declared.flags = flags;
    return declared;
}

template <class Make, class Judge>
void add_case(const char *name, const assay_variant *variants, Make make, Judge judge) {
    static const Make make_input = make;
    static const Judge judge_output = judge;
    static assay_case declared = {name, nullptr, "call", nullptr, variants};
    declared.setup = [](assay_job *job) -> void * {
        return guarded(job, [&] { return new State{make_input(assay_seed(job)), {}}; });
    };
    declared.loop = [](assay_job *job, void *state, uint64_t iterations) {
        const Batch &batch = *static_cast<const Batch *>(assay_table(job));
        guarded(job, [&] { batch(*static_cast<State *>(state), iterations); });
        return iterations;
    };
    declared.check = [](assay_job *job, void *state) {
        const State &last = *static_cast<State *>(state);
        guarded(job, [&] { judge_output(last.input, last.output); });
    };
    assay_register(&declared, ASSAY_ABI);
}

} // namespace

__attribute__((constructor)) static void add_cases() {
    auto numbers = [](uint64_t seed) {
        std::mt19937_64 random(seed);
        Input input(1000);
        std::generate(input.begin(), input.end(), [&] { return random() % 700; });
        return input;
    };
    auto hashed = [](const Input &input) {
        return std::unordered_set<uint32_t>(input.begin(), input.end()).size();
    };
    auto sorted = [](Input input) {
        std::sort(input.begin(), input.end());
        return static_cast<size_t>(std::unique(input.begin(), input.end()) - input.begin());
    };
    // It is wrong, to show a failure: --variants hashed,unsorted
    auto unsorted = [](Input input) {
        return static_cast<size_t>(std::unique(input.begin(), input.end()) - input.begin());
    };
    auto check = [](const Input &input, Output counted) {
        size_t expected = std::set<uint32_t>(input.begin(), input.end()).size();
        if (counted != expected)
            throw std::runtime_error("it counted " + std::to_string(counted) + ", not " +
                                     std::to_string(expected));
    };
    static const assay_variant variants[] = {variant("hashed", hashed),
                                             variant("sorted", sorted),
                                             variant("unsorted", unsorted, ASSAY_ON_REQUEST),
                                             {}};
    add_case("mine/distinct", variants, numbers, check);
}
