title: Instagram
extends: meta
