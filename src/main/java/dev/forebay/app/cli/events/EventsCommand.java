package dev.forebay.app.cli.events;

import picocli.CommandLine.Command;

@Command(
        name = "events",
        description = "Find, replay and erase the events in history, through a running gateway.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:The gateway could not be reached, or refused",
            "2:The command line is wrong",
            "3:Done, but some events were skipped, or some jobs out of reach"
        },
        subcommands = {EventListCommand.class, EventShowCommand.class, ReplayCommand.class, EraseCommand.class})
public final class EventsCommand {}
