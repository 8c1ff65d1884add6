<orders><item key="a" value="3"/><item key="b" value="4"/><item key="a" value="5"/></orders>
