"""Machine translation: local models and Google's service behind one interface, and the store of what they made."""
