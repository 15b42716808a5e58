"""What widgets share: tasks, messages, reports, column choices and selection outputs."""
