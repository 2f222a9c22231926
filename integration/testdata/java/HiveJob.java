import org.apache.logging.log4j.LogManager;
import org.apache.spark.sql.SparkSession;

/** A Spark SQL job that keeps a table in Hive's metastore, and logs through Log4j. */
public class HiveJob {
  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder()
        .master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.shuffle.partitions", "1")
        .enableHiveSupport()
        .getOrCreate();
    spark.sql("create table if not exists t (n int) stored as textfile");
    spark.sql("insert into t values (20), (22)");
    LogManager.getLogger("job").warn("sum {}", spark.sql("select sum(n) from t").first().getLong(0));
    spark.stop();
  }
}
