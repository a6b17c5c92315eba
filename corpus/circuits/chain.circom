pragma circom 2.0.0;

// Splits `small` into bits, and steps x -> x^2 + bit - salt. Its domain is 128, which is large
// enough to tell the roots of unity apart, and its witness has both bits and wide values.
template Chain(steps) {
    signal input salt;
    signal input small;
    signal input start;
    signal output end;
    signal bits[8];
    signal x[steps + 1];

    var sum = 0;
    for (var i = 0; i < 8; i++) {
        bits[i] <-- (small >> i) & 1;
        bits[i] * (bits[i] - 1) === 0;
        sum += bits[i] * 2 ** i;
    }
    sum === small;
    x[0] <== start;
    for (var i = 0; i < steps; i++) {
        x[i + 1] <== x[i] * x[i] + bits[i % 8] - salt;
    }
    end <== x[steps];
}

component main {public [salt]} = Chain(58);
