"""Start a Ray cluster on the loopback address, print its address, and run until input ends."""

import os
import sys
from unittest import mock

if __name__ == "__main__":
    os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    import ray

    # With no dashboard, this server only gathers usage statistics. It would ask the cloud
    # providers' metadata addresses even when those are turned off.
    with (
        mock.patch("ray._private.node.Node.start_api_server"),
        ray.init("local", num_cpus=2, include_dashboard=False) as cluster,
    ):
        print(cluster.address_info["gcs_address"], flush=True)
        sys.stdin.read()
