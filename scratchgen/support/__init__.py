"""What every stage needs: errors, users' files, templates and bits of English."""
