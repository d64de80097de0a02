"""A throwaway local Spark, which also serves Spark Connect on the loopback address."""

import os
import socket

from pyspark.sql import SparkSession


class SparkServer:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"sc://127.0.0.1:{port}"
        self._settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "2g",
            # The optimizing compiler would take more time than it saves in a short life.
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
            " -XX:ReservedCodeCacheSize=256m -Xms1g",
            "spark.log.level": "OFF",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
            "spark.connect.grpc.binding.address": "127.0.0.1",
            "spark.connect.grpc.binding.port": port,
            "spark.sql.warehouse.dir": folder / "warehouse",
            "spark.sql.shuffle.partitions": 4,
            "spark.local.dir": folder,
        }

    def __enter__(self):
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        builder = SparkSession.builder.master("local[2]")
        settings = {name: str(value) for name, value in self._settings.items()}
        self.session = builder.config(map=settings).getOrCreate()
        return self

    def __exit__(self, *error):
        self.session.stop()
