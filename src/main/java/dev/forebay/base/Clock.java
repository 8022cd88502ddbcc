package dev.forebay.base;

/** The time that decisions are made on. Tests have one that they move themselves. */
public interface Clock {
    Clock SYSTEM = new Clock() {
        @Override
        public long epochMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public long monotonicMillis() {
            return Deadline.now();
        }
    };

    /** The time of day, which can step. It is for what is stored or shown. */
    long epochMillis();

    /** Never steps, and has no fixed origin. It is for measuring how long something has taken. */
    long monotonicMillis();
}
