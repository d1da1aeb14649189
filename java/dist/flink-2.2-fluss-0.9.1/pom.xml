<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.flussnative</groupId>
    <artifactId>fluss-flink-native-jar-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../jar-parent</relativePath>
  </parent>

  <artifactId>fluss-flink-native-2.2-0.9.1</artifactId>

  <properties>
    <flink.version>2.2.0</flink.version>
    <flink.adapter>flink-2</flink.adapter>
    <fluss.adapter>fluss-0.9.1</fluss.adapter>
    <stock.jars>${org.apache.fluss:fluss-flink-2.2:jar}</stock.jars>
    <test.tags>(every-flink | (${matrix.tags})) &amp; !connector-1.0</test.tags>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.fluss</groupId>
      <artifactId>fluss-flink-2.2</artifactId>
      <version>0.9.1-incubating</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
