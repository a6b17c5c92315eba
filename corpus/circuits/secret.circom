pragma circom 2.0.0;

// It has no public values.
template Secret() {
    signal input a;
    signal input b;
    a * b === 33;
}

component main = Secret();
