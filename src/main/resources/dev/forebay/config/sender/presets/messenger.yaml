title: Messenger
extends: meta
