package dev.forebay.app.cli.tenants;

import picocli.CommandLine.Command;

@Command(
        name = "tenants",
        description = "Add, list and remove the tenants of a source, through a running gateway.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:Done",
            "1:The gateway could not be reached, or refused",
            "2:The command line is wrong",
            "3:Done, but no key decrypts some tenants' secrets"
        },
        subcommands = {
            TenantListCommand.class,
            TenantShowCommand.class,
            SetCommand.class,
            ImportCommand.class,
            RemoveCommand.class,
            KeysCommand.class,
            ReencryptCommand.class
        })
public final class TenantsCommand {}
