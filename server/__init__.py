"""What puts the apps together: settings, addresses, processes and the command line."""
