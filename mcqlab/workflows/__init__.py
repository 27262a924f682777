"""What a user does with a project, as verbs. The pages, the command and Python all come through here."""
