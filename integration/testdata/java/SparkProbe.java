import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.apache.spark.api.java.JavaSparkContext;

/** Answers Probe's questions in Spark's driver, and some about Spark. It starts a context only for "executor". */
public class SparkProbe {
  public static void main(String[] questions) throws Exception {
    JavaSparkContext spark = null;
    int status = 0;
    for (String question : questions) {
      String[] words = question.split(" ");
      switch (words[0]) {
        case "setting" -> System.out.println(System.getProperty(words[1]));
        case "env" -> System.out.println(System.getenv(words[1]));
        case "executor" -> {
          spark = spark == null ? new JavaSparkContext() : spark;
          System.out.println(spark.parallelize(List.of(words).subList(1, words.length), 1).map(SparkProbe::fields).collect());
        }
        case "naming" -> System.out.println(List.of(spark.getConf().getAll()).stream().filter(s -> s._2().contains(words[1])).toList());
        case "executor-has" -> System.out.println(spark.parallelize(List.of(words[1]), 1).map(SparkProbe::has).first());
        case "wait" -> new CountDownLatch(1).await();
        case "exit" -> status = Integer.parseInt(words[1]);
        default -> Probe.ask(Thread.currentThread().getContextClassLoader(), List.of(question));
      }
    }
    if (spark != null) {
      spark.close();
    }
    System.exit(status);
  }

  public static String fields(String name) {
    return Probe.fields(Thread.currentThread().getContextClassLoader(), name);
  }

  /** Says whether this JVM's properties, options or environment have a text. */
  static boolean has(String text) {
    return ("" + System.getProperties() + java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments() + System.getenv()).contains(text);
  }
}
