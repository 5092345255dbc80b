/* Does nothing: its time is an engine's start-up, which is taken off every other time. */
int main(void) {
    return 0;
}
