package integration

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"jarfs/internal/jartest"
)

// compile builds programs of testdata/java into classes/.
func (s *site) compile(classPath string, programs ...string) {
	s.Helper()
	script := "javac -J-XX:TieredStopAtLevel=1 -proc:none -encoding UTF-8 -d classes -cp '" + classPath + "'"
	for _, name := range programs {
		path, err := filepath.Abs("testdata/java/" + name + ".java")
		s.must(err)
		script += " '" + path + "'"
	}
	s.sh(script)
}

// wantAsOnRealJars runs a program on first.jar, second.jar and libraries. It must print those lines
// among others, and just the same from the tree, although broken.jar is in between there.
// Each file of broken.jar must be reported.
func (s *site) wantAsOnRealJars(libraries, program string, lines ...string) {
	s.Helper()
	const java = "java -XX:TieredStopAtLevel=1 "
	want := strings.Split(s.sh(java+`-cp "first.jar:second.jar:classes:$(echo `+libraries+`/*.jar | tr ' ' :)" `+program), "\n")
	for _, line := range lines {
		if !slices.Contains(want, line) {
			s.Fatalf("on the real jars, there is no line %q in:\n%s", line, strings.Join(want, "\n"))
		}
	}
	s.want("jarfs mount mnt --parent first.jar:broken.jar --parent second.jar --child 'classes:"+libraries+"/*'", "")
	jartest.Write(s, s.path("want"), []byte(strings.Join(want, "\n")+"\n"))
	s.want(java+"-cp mnt "+program+" 2>&1 | diff want -", "")
	s.want(`sed -n 's/ in broken.jar (parent 1): left out of the merged file: .*//p' mnt/.jarfs/conflicts | sort`, s.sh("unzip -Z1 broken.jar | sort"))
}

func TestPromise1SpringBoot(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("spring-boot")
	s.compile("spring-boot/*", "BootApp")
	const schemas = "http://www.springframework.org/schema/"
	beans := `<beans xmlns="S/beans" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:util="S/util" xmlns:aop="S/aop" xmlns:context="S/context"
		xsi:schemaLocation="S/beans S/beans/spring-beans.xsd S/util S/util/spring-util.xsd S/aop S/aop/spring-aop.xsd S/context S/context/spring-context.xsd">
		<util:list id="names"><value>one</value></util:list> <aop:config/> <context:annotation-config/>
	</beans>`
	const greeter, index = "app.BootApp$Greeter", "app.BootApp$Hello=org.springframework.stereotype.Component\n"
	s.jar("first.jar", "beans.xml", strings.ReplaceAll(beans, "S/", schemas),
		"META-INF/spring.factories", greeter+"=app.BootApp$One", "META-INF/spring/aot.factories", greeter+"=\\\n app.BootApp$Two\\",
		"META-INF/spring.components", index+"x.Both=first", "META-INF/spring.handlers", "both=first\\")
	s.jar("second.jar",
		"META-INF/spring.factories", greeter+" = app.BootApp$Two\r\n", "META-INF/spring/aot.factories", greeter+":app.BootApp$One",
		"META-INF/spring.components", "x.Both=second", "META-INF/spring.handlers", "both=second")
	s.jar("broken.jar", "META-INF/spring.factories", greeter+`=\uZ`, "META-INF/spring.handlers", `both=\u1`)
	// Should a schema be missing, the parser must fail, and not go and fetch it.
	s.wantAsOnRealJars("spring-boot", "-Djavax.xml.accessExternalSchema= app.BootApp",
		`["hello"]`, `{"status":"UP"}`, "from XML [one]", "components [x.Both]", "spring.handlers both second",
		"META-INF/spring.factories [One, Two]", "META-INF/spring/aot.factories [Two, One]")
}

func TestPromise1Pekko(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("pekko")
	s.compile("pekko/*", "PekkoApp")
	s.jar("first.jar", "reference.conf", "k=1\nlist += first\nfirst { a = ${second.b} }", "version.conf", "akka.version = 2",
		"application.conf", "\uFEFFpekko.loglevel = OFF\r\napp = first", "play/reference-overrides.conf", "over = first",
		"more/defaults.conf", "included.first = 1", "plain.conf", "first")
	s.jar("second.jar", "reference.conf", "// in braces; no include \"plain\"\n{ k=2, list += second, second.b = 3, include \"more/defaults\" }",
		"application.conf", "pekko.stdout-loglevel = OFF\napp = second", "play/reference-overrides.conf", "over = second\nmore = second",
		"more/defaults.conf", "included { first = 2, second = 2 }", "plain.conf", "second")
	s.jar("broken.jar", "reference.conf", `k = 3, open { text = """`, "application.conf", "[]")
	s.wantAsOnRealJars("pekko", "PekkoApp",
		"sum 5050", "k 1", "list [second, first]", "first.a 3", "app first", "over first", "more second", "akka.version 2", "pekko.version 1.7.0",
		"included.first 1", "included.second 2")
	s.want("cat mnt/plain.conf", "first")
}

func TestPromise1Groovy(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("groovy")
	for _, name := range []string{"Loud", "Quiet"} {
		jartest.Write(t, s.path(name+".java"), []byte(
			"public class "+name+" { public static String as"+name+`(String s) { return s + " `+name+`"; } }`))
	}
	s.sh("javac -d classes Loud.java Quiet.java")
	const legacy, extensions = "META-INF/services/org.codehaus.groovy.runtime.ExtensionModule", "META-INF/groovy/org.codehaus.groovy.source.Extensions"
	s.jar("first.jar", legacy, "moduleName = loud\nmoduleVersion = 1\nextensionClasses = Loud", extensions, "one")
	s.jar("second.jar", legacy, "moduleName = quiet\nmoduleVersion = 2\nextensionClasses = Quiet")
	s.jar("broken.jar", legacy, "extensionClasses = Loud", "META-INF/groovy/org.codehaus.groovy.runtime.ExtensionModule", "moduleFactory = Missing")
	jartest.Write(t, s.path("script.groovy"), []byte(`
		println "it".asLoud().asQuiet()
		println java.time.LocalDate.parse("28.02.2020", "dd.MM.yyyy") + 1
		println java.nio.file.Path.of("script.groovy").text.contains("this")
		println macro { 1 + 2 }.text
		println org.codehaus.groovy.control.SourceExtensionHandler.getRegisteredExtensions(getClass().classLoader).sort()`))
	s.wantAsOnRealJars("groovy", "groovy.ui.GroovyMain script.groovy", "it Loud Quiet", "2020-02-29", "true", "(1 + 2)", "[groovy, one]")
}

func TestPromise1OtherReadersOfEveryJar(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("readers")
	s.compile("readers/*", "Readers")
	components := func(class string, hints ...string) (xml string) {
		for _, hint := range hints {
			xml += "<component><role>software.amazon.awssdk.core.interceptor.ExecutionInterceptor</role><role-hint>" + hint +
				"</role-hint><implementation>" + class + "</implementation></component>"
		}
		return "<component-set><components>" + xml + "</components></component-set>"
	}
	const (
		plexus, sisu, config = "META-INF/plexus/components.xml", "META-INF/sisu/javax.inject.Named", "META-INF/microprofile-config.properties"
		global, s3           = "software/amazon/awssdk/global/handlers/execution.interceptors", "software/amazon/awssdk/services/s3/execution.interceptors"
	)
	s.jar("first.jar", plexus, `<?xml version="1.0" encoding="ISO-8859-1"?>`+components("Readers$One", "\xe9", "both"), sisu, "Readers$One",
		config, "first=é\nboth=first\nurgent=first\\", global, "Readers$One", s3, "Readers$Two")
	s.jar("second.jar", plexus, "\uFEFF"+components("Readers$Two", "second", "both"), sisu, "Readers$Two",
		config, "second=2\nboth=second\nurgent=second", global, "Readers$Two", s3, "Readers$One")
	jartest.Write(t, s.path("classes/"+config), []byte("config_ordinal=101\nurgent=last"))
	s.jar("broken.jar", plexus, "<component-set><components>", config, "config_ordinal=high\nboth=broken")
	s.wantAsOnRealJars("readers", "Readers",
		"cxf org.apache.cxf.transport.http.HTTPTransportFactory", "cxf org.apache.cxf.phase.PhaseManager",
		"plexus é Readers$One", "plexus second Readers$Two", "plexus both Readers$One", "sisu Readers$One", "sisu Readers$Two",
		"microprofile first é", "microprofile second 2", "microprofile both first", "microprofile urgent last",
		"aws global/handlers [Readers$One, Readers$Two]", "aws services/s3 [Readers$One, Readers$Two]")

	s.jar("urgent.jar", config, "config_ordinal=500") // which would lift the others over system properties
	s.want("grep -c ordinal.*rank mnt/.jarfs/conflicts || cp urgent.jar mnt/; grep -c 'urgent.jar.*ordinal.*rank' mnt/.jarfs/conflicts", "0\n1")
}

func TestPromise1Log4jNettyAndDataNucleus(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.fetch("spark")
	s.compile("spark/*", "SparkReaders")
	source, err := filepath.Abs("testdata/java/Shout.java")
	s.must(err)
	const cache, properties = "META-INF/org/apache/logging/log4j/core/config/plugins/Log4j2Plugins.dat", "log4j2.component.properties"
	jartest.Write(t, s.path("first/"+properties), []byte("log4j2.test.first=1\nlog4j2.test.both=1"))
	s.sh("javac -cp 'spark/*' -processor org.apache.logging.log4j.core.config.plugins.processor.PluginProcessor -d first '" + source + "'; jar cf first.jar -C first .")
	s.jar("second.jar", properties, "log4j2.test.second=2\nlog4j2.test.both=2", "META-INF/MANIFEST.MF", "Bundle-SymbolicName: com.example\n",
		"plugin.xml", `<plugin><extension point="org.datanucleus.store_manager"><store-manager key="ours"/></extension></plugin>`)
	s.jar("broken.jar", cache, "\x00\x00\x00\x02\x00\x04core", "plugin.xml", "<plugin>")
	s.wantAsOnRealJars("spark", "SparkReaders",
		"log4j lookup shout extra.Shout", "log4j core console org.apache.logging.log4j.core.appender.ConsoleAppender",
		"property first 1", "property second 2", "property both 2", "datanucleus org.datanucleus.store_manager store-manager{key=ours}[]")
	s.sh("grep -q '^netty netty-buffer-' want; grep -q '^datanucleus org.datanucleus.store.rdbms.sql_method ' want")
}
