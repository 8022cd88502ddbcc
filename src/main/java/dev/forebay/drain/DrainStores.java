package dev.forebay.drain;

import dev.forebay.outbox.BatchSelector;
import dev.forebay.outbox.Destinations;
import dev.forebay.outbox.ReplayLog;
import dev.forebay.redis.Replayer;

/** The drain's own ways into the two stores. */
record DrainStores(ReplayLog ledger, BatchSelector selector, Replayer redis, Destinations destinations) {}
