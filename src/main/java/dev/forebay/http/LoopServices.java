package dev.forebay.http;

import dev.forebay.audit.Audit;
import dev.forebay.consume.StreamConsumers;
import dev.forebay.http.split.SplitRoutes;
import dev.forebay.intake.Intake;
import dev.forebay.manage.Managers;
import dev.forebay.worker.Workers;

/** What the endpoints of one event loop work with. */
public record LoopServices(
        Intake intake,
        Managers management,
        StreamConsumers consuming,
        Workers working,
        SplitRoutes splitting,
        Audit audit) {}
