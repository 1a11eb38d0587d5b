"""From a Document to shapes and labels, without Qt."""
