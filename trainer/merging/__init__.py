"""From sources to one sense space. Each way is a module of `methods`."""
