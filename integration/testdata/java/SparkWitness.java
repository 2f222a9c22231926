import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;

/** A Spark job that writes what Witness says in an executor to a local file. Arguments: FILE CLASS... */
public class SparkWitness {
  public static void main(String[] args) throws Exception {
    try (JavaSparkContext spark = new JavaSparkContext()) {
      List<String> classes = List.of(args).subList(1, args.length);
      Files.write(Path.of(args[0]), spark.parallelize(classes, 1).map(Witness::of).collect());
    }
  }
}
