package dev.forebay.config.sender;

import dev.forebay.base.Labelled;

/** A kind of sender. {@link Presets} says how each behaves. */
public enum Provider implements Labelled {
    GITHUB,
    GITLAB,
    STRIPE,
    SHOPIFY,
    SLACK,
    TWILIO,
    META,
    STANDARD_WEBHOOKS,
    SENDGRID,
    DISCORD,
    TELEGRAM,
    PADDLE,
    ZOOM,
    MICROSOFT_GRAPH,
    CLOUDEVENTS,
    HMAC,
    TOKEN,
    BASIC,
    NONE;

    @Override
    public String label() {
        return Labelled.super.label().replace('_', '-');
    }
}
