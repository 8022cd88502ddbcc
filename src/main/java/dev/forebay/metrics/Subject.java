package dev.forebay.metrics;

import dev.forebay.base.Labelled;

/** What a request was for, or a fault is about. The name may be a stranger's text, so it is never a metric's label. */
public record Subject(Type type, String name) {
    public enum Type implements Labelled {
        SOURCE,
        TOPIC,
        QUEUE,
        PATH,
        SERVER,
        GATEWAY
    }

    public static final Subject GATEWAY = new Subject(Type.GATEWAY, "");

    public static Subject queue(String name) {
        return new Subject(Type.QUEUE, name);
    }

    public static Subject server(String address) {
        return new Subject(Type.SERVER, address);
    }
}
