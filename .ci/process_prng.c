// Rust's standard library takes random numbers from bcryptprimitives.dll, which Wine 8 lacks. This
// stands in for it in the tests. RtlGenRandom is exported under the name SystemFunction036.
unsigned char SystemFunction036(void *buffer, unsigned long length);

int ProcessPrng(void *buffer, unsigned long long length) {
    return SystemFunction036(buffer, (unsigned long)length);
}
