package extra;

import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.config.plugins.Plugin;
import org.apache.logging.log4j.core.lookup.AbstractLookup;

/** A Log4j plugin, for which Log4j's annotation processor writes a Log4j2Plugins.dat. */
@Plugin(name = "shout", category = "Lookup")
public class Shout extends AbstractLookup {
  @Override
  public String lookup(LogEvent event, String key) {
    return key.toUpperCase();
  }
}
