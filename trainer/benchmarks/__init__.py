"""What `metasense bench` measures. Speed and memory are checked here, never in timed tests."""
