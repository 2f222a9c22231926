package com.example;

import org.apache.spark.sql.SparkSession;

/** A small Spark SQL job, with a shuffle and generated code. */
public class Job {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder()
        .master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", "2")
        .getOrCreate();
    System.out.println("rows " + spark.sql("select id % 3 as k, sum(id) from range(1000) group by k order by k").collectAsList());
    spark.stop();
  }
}
