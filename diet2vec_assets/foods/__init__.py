"""What a food is. Whatever two features both need to know about food lives here."""
