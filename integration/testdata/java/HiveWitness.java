import org.apache.hadoop.hive.ql.exec.UDF;

/** A Hive function that asks Witness. */
@SuppressWarnings("deprecation")
public class HiveWitness extends UDF {
  public String evaluate(String name) {
    return Witness.of(name);
  }
}
