import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.YarnClient;

/**
 * A MapReduce job that prints what Witness says in a task. It has no job jar, so even its mapper must be
 * among the jars that it is handed. Arguments: [GENERIC-OPTION]... CLASS...
 */
public class MapReduceWitness extends Configured implements Tool {
  public static class Ask extends Mapper<LongWritable, Text, Text, Text> {
    @Override
    protected void map(LongWritable offset, Text name, Context context) throws IOException, InterruptedException {
      context.write(new Text(Witness.of(name.toString())), null);
    }
  }

  @Override
  public int run(String[] classes) throws Exception {
    FileSystem hdfs = FileSystem.get(getConf());
    Path input = new Path("/jobs/" + UUID.randomUUID()), output = input.suffix(".out");
    try (var lines = hdfs.create(input)) {
      lines.writeBytes(String.join("\n", classes));
    }
    Job job = Job.getInstance(getConf());
    job.setMapperClass(Ask.class);
    job.setNumReduceTasks(0);
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    job.submit();
    await(job);
    hdfs.open(new Path(output, "part-m-00000")).transferTo(System.out);
    return 0;
  }

  /** Asks YARN, since waitForCompletion would need a history server. */
  void await(Job job) throws Exception {
    try (YarnClient yarn = YarnClient.createYarnClient()) {
      yarn.init(getConf());
      yarn.start();
      ApplicationReport report;
      do {
        Thread.sleep(200);
        report = yarn.getApplicationReport(TypeConverter.toYarn(job.getJobID()).getAppId());
      } while (report.getFinalApplicationStatus() == FinalApplicationStatus.UNDEFINED);
      if (report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
        throw new IOException(report.getDiagnostics());
      }
    }
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new MapReduceWitness(), args));
  }
}
